package dev.culvert.store.connectivity;

/** A password that only a {@link PasswordOpener} can read. No two sealings are alike. */
public record SealedPassword(String base64) {}
