package dev.culvert.chaos;

/** What a fault does to a part. */
enum Action {
  /** SIGKILL; for PostgreSQL, an immediate shutdown, from which it recovers as from a crash. */
  KILL,
  /** SIGTERM; for PostgreSQL, a fast shutdown. */
  RESTART,
  PAUSE,
  /** Resets the link's connections, and refuses new ones for a time. */
  CUT,
  /** Carries nothing for a time, and then all that was held up. */
  STALL,
  /** The link's open connections die without a word to either end. */
  STRAND,
  FILL
}
