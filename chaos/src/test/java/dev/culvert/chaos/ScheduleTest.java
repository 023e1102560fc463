package dev.culvert.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import dev.culvert.store.limits.Limit;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class ScheduleTest {
  @Test
  void aSeedAlwaysGivesTheSameFaults() {
    assertThat(Schedule.of(7, 500, Part.DISK))
        .hasSize(500)
        .startsWith(Schedule.of(7, 55, Part.DISK).toArray(Fault[]::new))
        .isNotEqualTo(Schedule.of(8, 500, Part.DISK));
  }

  @Test
  void theFirstRoundOfAnySeedHasEveryKindAndOutlastsALease() {
    LongStream.range(0, 200)
        .forEach(seed -> assertComplete(Schedule.of(seed, Schedule.ROUND, Part.DISK)));
  }

  private static void assertComplete(List<Fault> round) {
    for (Part part : Part.with(Part.DISK)) {
      assertThat(round)
          .filteredOn(fault -> fault.part() == part)
          .map(Fault::action)
          .containsAll(part.actions);
    }
    assertThat(round).map(Fault::action).contains(Action.values());
    assertThat(round)
        .anyMatch(fault -> fault.lasts().toSeconds() > Limit.LEASE_SECONDS.defaultValue());
  }
}
