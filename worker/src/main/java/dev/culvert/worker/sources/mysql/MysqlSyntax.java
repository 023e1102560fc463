package dev.culvert.worker.sources.mysql;

import static dev.culvert.worker.sources.statements.ForbiddenFunctions.family;

import dev.culvert.worker.sources.statements.ForbiddenFunctions;
import dev.culvert.worker.sources.statements.Lexer;
import dev.culvert.worker.sources.statements.Refusal;
import dev.culvert.worker.sources.statements.SqlTokens;
import dev.culvert.worker.sources.statements.Syntax;

/**
 * What a MySQL or MariaDB SELECT can do besides read. The session must be in utf8mb4, with neither
 * {@code NO_BACKSLASH_ESCAPES} nor {@code ORACLE} in its {@code sql_mode}.
 */
final class MysqlSyntax implements Syntax {
  static final Syntax INSTANCE = new MysqlSyntax();

  private static final ForbiddenFunctions ACTIONS =
      new ForbiddenFunctions(
          family(Refusal.SEQUENCE, "nextval setval"),
          family(
              Refusal.LOCK,
              "get_lock release_lock release_all_locks service_get_*_locks service_release_locks"),
          family(Refusal.FILE, "load_file json_file jbin_file bson_file bbin_file jfile_* bfile_*"),
          family(
              Refusal.REMOTE,
              "sys_exec sys_eval lambda_sync lambda_async spider_*direct_sql spider_copy_tables"),
          family(Refusal.QUERY_AS_TEXT, "mroonga_command"),
          family(Refusal.SETTING, "sys_set"),
          family(
              Refusal.ADMINISTRATION,
              """
              group_replication_* asynchronous_connection_failover_* version_tokens_* keyring_*
              audit_log_filter_* audit_log_rotate audit_log_encryption_* audit_api_message_emit_udf
              set_firewall_mode mysql_firewall_flush_status load_rewrite_rules
              """));

  private MysqlSyntax() {}

  @Override
  public Lexer lexer(String query, boolean markers) {
    return new MysqlLexer(query);
  }

  @Override
  public void check(SqlTokens tokens, int main) {
    for (int i = 0; i < tokens.size(); i++) {
      tokens.forbid(Refusal.INTO, i, "into");
      tokens.forbid(Refusal.LOCK, i, "for", "update");
      tokens.forbid(Refusal.LOCK, i, "for", "share");
      tokens.forbid(Refusal.LOCK, i, "lock", "in", "share", "mode");
      tokens.forbid(Refusal.SEQUENCE, i, "next", "value", "for");
      ACTIONS.forbidCall(tokens, i);
    }
  }
}
