package dev.culvert.worker.sources.postgresql;

import static dev.culvert.worker.sources.statements.ForbiddenFunctions.family;

import dev.culvert.worker.sources.statements.ForbiddenFunctions;
import dev.culvert.worker.sources.statements.Lexer;
import dev.culvert.worker.sources.statements.Refusal;
import dev.culvert.worker.sources.statements.SqlTokens;
import dev.culvert.worker.sources.statements.Syntax;

/** What a PostgreSQL SELECT can do besides read. A read-only transaction stops little of it. */
final class PostgresSyntax implements Syntax {
  static final Syntax INSTANCE = new PostgresSyntax();

  private static final ForbiddenFunctions SEQUENCES =
      new ForbiddenFunctions(family(Refusal.SEQUENCE, "nextval setval"));

  private static final ForbiddenFunctions ACTIONS =
      new ForbiddenFunctions(
          family(
              Refusal.REMOTE,
              """
              dblink dblink_connect* dblink_exec dblink_open dblink_send_query dblink_fetch
              postgres_fdw_disconnect*
              """),
          family(
              Refusal.FILE,
              """
              pg_read_file* pg_read_binary_file pg_stat_file pg_ls_* pg_logdir_ls pg_file_read
              pg_file_write pg_file_rename pg_file_unlink pg_file_sync pg_file_length lo_import
              lo_export xslt_process
              """),
          family(
              Refusal.LARGE_OBJECT,
              "lo_creat lo_create lo_from_bytea lo_open lo_put lo_truncate* lo_unlink lowrite"),
          family(
              Refusal.SIGNAL,
              """
              pg_cancel_backend pg_terminate_backend pg_notify pg_reload_conf pg_rotate_logfile*
              pg_log_backend_memory_contexts
              """),
          family(Refusal.SETTING, "set_config setseed set_limit set_user set_user_u reset_user"),
          family(Refusal.LOCK, "pg_advisory_* pg_try_advisory_* bt_index_parent_check"),
          family(
              Refusal.QUERY_AS_TEXT,
              """
              query_to_xml* cursor_to_xml* ts_stat ts_rewrite crosstab crosstab2 crosstab3 crosstab4
              connectby xpath_table
              """),
          family(
              Refusal.ADMINISTRATION,
              """
              pg_promote pg_switch_wal pg_switch_xlog pg_backup_start pg_backup_stop pg_start_backup
              pg_stop_backup pg_create_restore_point pg_wal_replay_pause pg_wal_replay_resume
              pg_log_standby_snapshot pg_create_*_slot pg_copy_*_slot pg_drop_replication_slot
              pg_replication_slot_advance
              pg_sync_replication_slots pg_logical_slot_* pg_logical_emit_message
              pg_replication_origin_create pg_replication_origin_drop pg_replication_origin_advance
              pg_replication_origin_*_setup pg_replication_origin_*_reset pg_stat_reset*
              pg_stat_statements_reset pg_restore_*_stats pg_clear_*_stats
              pg_import_system_collations pg_nextoid binary_upgrade_* brin_summarize_*
              brin_desummarize_range gin_clean_pending_list pg_truncate_visibility_map
              heap_force_kill heap_force_freeze pg_prewarm autoprewarm_* pg_buffercache_evict*
              pg_stop_making_pinned_objects
              """));

  /** Names that are refused only as calls, since a column may well have one. */
  private static final ForbiddenFunctions EXTENSIONS =
      new ForbiddenFunctions(
          family(
              Refusal.REMOTE,
              "http http_get http_post http_put http_patch http_delete http_head pg_background_*"),
          family(Refusal.FILE, "query_export_to_s3 table_import_from_s3"));

  private PostgresSyntax() {}

  @Override
  public Lexer lexer(String query, boolean markers) {
    return new PostgresLexer(query, markers);
  }

  @Override
  public void check(SqlTokens tokens, int main) {
    for (int i = 0; i < tokens.size(); i++) {
      tokens.forbid(Refusal.INTO, i, "into");
      tokens.forbid(Refusal.LOCK, i, "for", "update");
      tokens.forbid(Refusal.LOCK, i, "for", "no", "key", "update");
      tokens.forbid(Refusal.LOCK, i, "for", "share");
      tokens.forbid(Refusal.LOCK, i, "for", "key", "share");
      SEQUENCES.forbidCall(tokens, i);
      ACTIONS.forbidCall(tokens, i);
      EXTENSIONS.forbidCall(tokens, i);
      // x.f is another way to write f(x). The transaction refuses an x.nextval that is no column.
      if (tokens.get(i - 1).is('.') && !tokens.get(i + 1).is('.')) {
        ACTIONS.forbidName(tokens, i);
      }
    }
  }
}
