package dev.culvert.server.console.text;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Splitter;
import org.jspecify.annotations.Nullable;

/** The languages that the console speaks. */
public enum Language {
  ENGLISH("en"),
  CHINESE("zh-CN");

  private final String tag;

  Language(String tag) {
    this.tag = tag;
  }

  public String tag() {
    return tag;
  }

  /** What the visitor chose, else the first that their browser lists, else English. */
  public static Language choose(@Nullable String chosen, @Nullable String acceptLanguage) {
    String wishes = requireNonNullElse(chosen, "") + "," + requireNonNullElse(acceptLanguage, "");
    for (String wish : Splitter.on(',').trimResults().split(wishes)) {
      for (Language language : values()) {
        if (wish.regionMatches(true, 0, language.tag, 0, 2)) {
          return language;
        }
      }
    }
    return ENGLISH;
  }
}
