<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
<testsuite name="hipwright verify" tests="2" failures="0" errors="0">
  <testcase classname="src/sum.cu" name="wave64">
    <system-out>1 launch, 1 copy to the host, 8 bytes compared</system-out>
  </testcase>
  <testcase classname="src/sum.cu" name="wave32">
    <system-out>1 launch, 1 copy to the host, 8 bytes compared</system-out>
  </testcase>
  <system-out></system-out>
</testsuite>
</testsuites>
