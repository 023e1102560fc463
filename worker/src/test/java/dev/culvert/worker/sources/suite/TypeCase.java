package dev.culvert.worker.sources.suite;

/**
 * A value of a source's type, and how it must arrive.
 *
 * @param text as an export writes it; null for a value that arrives as null
 */
public record TypeCase(String sourceType, String literal, String type, String text) {
  @Override
  public String toString() {
    return sourceType + " " + literal;
  }
}
