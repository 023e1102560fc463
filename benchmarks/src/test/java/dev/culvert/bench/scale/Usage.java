package dev.culvert.bench.scale;

import dev.culvert.testing.Program;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.stream.Stream;

/** What a process takes of the machine. */
record Usage(ProcessHandle process) {
  /** The objects that a full collection leaves, in MB. */
  double heap() {
    Path jcmd = Path.of(System.getProperty("java.home"), "bin", "jcmd");
    String histogram =
        Program.of(jcmd, process.pid(), "GC.class_histogram").run().succeeded().strip();
    return Long.parseLong(histogram.substring(histogram.lastIndexOf(' ') + 1)) / 1e6;
  }

  /** A line of the kernel's status, such as VmRSS or its peak VmHWM, in MB. */
  double memory(String field) throws IOException {
    return Files.readAllLines(Path.of("/proc/" + process.pid() + "/status")).stream()
        .filter(line -> line.startsWith(field))
        .mapToDouble(line -> Long.parseLong(line.replaceAll("\\D", "")) * 1024 / 1e6)
        .sum();
  }

  /** Seconds of CPU so far, with those of its living children. */
  double cpu() {
    return Stream.concat(Stream.of(process), process.children())
        .mapToDouble(each -> each.info().totalCpuDuration().orElse(Duration.ZERO).toMillis() / 1e3)
        .sum();
  }
}
