"""An adapter that prints the lines of a growing file, and notes in another how far it has got."""
import os
import sys
import time

script, progress = open(sys.argv[1], "rb"), os.open(sys.argv[2], os.O_RDWR)
position, publisher = int(os.read(progress, 20)), os.getppid()
while os.getppid() == publisher:
    script.seek(position)
    line = script.readline()
    if line.endswith(b"\n"):
        os.write(1, line)
        position += len(line)
        os.pwrite(progress, b"%20d" % position, 0)
    time.sleep(0.0003 if line else 0.01)
