// The overlay hides this text from a compiler in which it works.
#error "hipwright cannot show the ports to a compiler that is linked statically or runs elsewhere"
