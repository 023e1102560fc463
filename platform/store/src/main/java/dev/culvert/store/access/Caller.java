package dev.culvert.store.access;

import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;
import org.jspecify.annotations.Nullable;

/**
 * The holder of a valid token.
 *
 * @param ontology the one that the token is confined to; null for the admin
 */
public record Caller(String tokenRid, Role role, @Nullable Ontology ontology) {
  /**
   * Refuses a caller whose role is too low.
   *
   * @param what the act in words, such as "creating a direct egress policy"
   */
  public void require(Role needed, String what) {
    if (!role.includes(needed)) {
      throw new CulvertException(
          ErrorCode.FORBIDDEN,
          what + " needs the " + needed + " role, and this token has the " + role + " role",
          needed == Role.ADMIN
              ? "Ask the platform's admin to do it."
              : "Ask the admin for a token: culvert tokens create --role " + needed);
    }
  }
}
