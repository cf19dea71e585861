# Ports src/ into hip/, and builds the port.
HIPWRIGHT ?= hipwright
HIPCC ?= hipcc
ARCH ?= gfx942

scale: scale.o
	$(HIPCC) --offload-arch=$(ARCH) $^ -o $@

%.o: hip/%.cu
	$(HIPCC) --offload-arch=$(ARCH) -MMD -MP -MF $*.d -c $< -o $@

clean:
	if [ -d hip ]; then $(HIPWRIGHT) clean hip; fi
	rm -f scale *.o *.d

.PHONY: clean

# Make brings an included file up to date and starts again, so the rules above see fresh ports.
ifneq ($(MAKECMDGOALS),clean)
include hip.d
-include scale.d
endif

ifndef MAKE_RESTARTS
hip.d: Makefile
	$(HIPWRIGHT) translate src -o hip --depfile $@
endif
