package dev.culvert.serve;

import java.util.Locale;

/** A job that a process of {@code serve} can have. With no {@code --roles} it has all three. */
enum ProcessRole {
  SERVER,
  RELAY,
  WORKER;

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
