package dev.culvert.chaos;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** The faults of a seed. They come in rounds, each of which has every kind in another order. */
final class Schedule {
  static final int ROUND =
      Part.with(Part.DISK).stream().mapToInt(part -> part.actions.size()).sum() + 1;

  /** Longer than a lease, and than a process may be silent towards the database. */
  private static final int PAST_LEASE_MILLIS = 18_000;

  /** Longer than a link may be silent, and than a build retries. */
  private static final int PAST_EVERY_TIMEOUT_MILLIS = 38_000;

  private static final Set<Part> LOCK_HOLDERS =
      Set.of(Part.SERVER, Part.WORKER, Part.SERVER_TO_STORE, Part.WORKER_TO_STORE);

  /** Not the link to the source: only TCP watches that one, and the proxy would answer it. */
  private static final List<Part> STRANDED =
      List.of(
          Part.WORKER_TO_STORE,
          Part.SERVER_TO_STORE,
          Part.SITE_TO_RELAY,
          Part.RELAY_TO_SERVER,
          Part.WORKER_TO_RELAY);

  private final Random random;
  private final List<Part> parts;

  private Schedule(long seed, Part storage) {
    parts = Part.with(storage);
    random = new Random(seed);
  }

  /** A longer schedule of one seed begins with the shorter. */
  static List<Fault> of(long seed, int count, Part storage) {
    Schedule schedule = new Schedule(seed, storage);
    List<Fault> faults = new ArrayList<>();
    while (faults.size() < count) {
      faults.addAll(schedule.round(faults.size() / ROUND));
    }
    return List.copyOf(faults.subList(0, count));
  }

  private List<Fault> round(int number) {
    List<Fault> faults = new ArrayList<>();
    for (Part part : parts) {
      part.actions.forEach(action -> faults.add(draw(action, part)));
    }
    faults.add(draw(Action.STRAND, STRANDED.get(number % STRANDED.size())));
    prolong(faults, fault -> LOCK_HOLDERS.contains(fault.part()), PAST_LEASE_MILLIS);
    if (number > 0) {
      prolong(faults, any -> true, number % 2 == 0 ? PAST_LEASE_MILLIS : PAST_EVERY_TIMEOUT_MILLIS);
    }
    Collections.shuffle(faults, random);
    return faults;
  }

  private Fault draw(Action action, Part part) {
    int longest = action == Action.KILL || action == Action.RESTART ? 1_000 : 3_000;
    return new Fault(
        action,
        part,
        random.nextInt(part.instances),
        Duration.ofMillis(random.nextInt(2_400)),
        Duration.ofMillis(200 + random.nextInt(longest)));
  }

  /** Makes one of the short pauses and stalls a long one. */
  private void prolong(List<Fault> faults, Predicate<Fault> eligible, int millis) {
    int[] places =
        IntStream.range(0, faults.size())
            .filter(i -> Set.of(Action.PAUSE, Action.STALL).contains(faults.get(i).action()))
            .filter(i -> faults.get(i).lasts().toMillis() < PAST_LEASE_MILLIS)
            .filter(i -> eligible.test(faults.get(i)))
            .toArray();
    int place = places[random.nextInt(places.length)];
    faults.set(place, faults.get(place).lasting(Duration.ofMillis(millis + random.nextInt(4_000))));
  }
}
