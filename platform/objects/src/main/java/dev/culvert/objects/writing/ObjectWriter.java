package dev.culvert.objects.writing;

import com.google.common.collect.EnumMultiset;
import com.google.common.collect.Multiset;
import dev.culvert.objects.changes.Change;
import dev.culvert.objects.changes.ChangeBatch;
import dev.culvert.objects.changes.ChangeLog;
import dev.culvert.objects.types.Derivations;
import dev.culvert.objects.types.TypeLayout;
import dev.culvert.objects.types.TypeState;
import dev.culvert.objects.values.ObjectId;
import dev.culvert.store.database.Notifications;
import dev.culvert.store.json.Json;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jdbi.v3.core.Handle;

/**
 * Every change of an object goes through here, and gets its version and its place in the log. It
 * serves one transaction, which has locked the type or is the sync that holds it.
 */
final class ObjectWriter {
  /** Small inputs may change large objects, so a batch of few inputs can still be too much. */
  private static final long FLUSH_CHARACTERS = 4 << 20;

  private final Handle handle;
  private final TypeState type;
  private final TypeLayout layout;
  private final ObjectTable table;
  private final ChangeBatch.Builder log;
  private final Derivations.Errors errors;
  private final Multiset<Change.Kind> counts = EnumMultiset.create(Change.Kind.class);
  private final Map<ObjectId, StoredObject> unwritten = new LinkedHashMap<>();
  private long unwrittenCharacters;

  /**
   * @param full whether every object will be computed anew
   */
  ObjectWriter(Handle handle, TypeState type, TypeLayout layout, boolean full) {
    this.handle = handle;
    this.type = type;
    this.layout = layout;
    table = new ObjectTable(handle, type);
    log = new ChangeBatch.Builder(type.lastChange());
    errors = new Derivations.Errors(full ? List.of() : type.derivedErrors());
  }

  TypeLayout layout() {
    return layout;
  }

  /** Begins a batch, which may change these objects and ends with {@link #flush}. */
  void fetch(Collection<ObjectId> ids) {
    table.fetch(ids);
  }

  /** An object of the batch, with the changes made to it so far. */
  StoredObject current(ObjectId id) {
    StoredObject object = unwritten.get(id);
    return object != null ? object : table.get(id).orElseGet(() -> StoredObject.absent(id));
  }

  void save(PendingObject draft, String chainId) {
    StoredObject after = settle(draft, chainId);
    if (!after.equals(draft.before())) {
      unwritten.put(after.id(), after);
      unwrittenCharacters += draft.before().characters() + after.characters();
      if (unwrittenCharacters > FLUSH_CHARACTERS) {
        flush();
      }
    }
  }

  void flush() {
    table.write(unwritten.values());
    unwritten.clear();
    unwrittenCharacters = 0;
    ChangeLog.append(handle, type, takeChanges());
  }

  /** Logs the draft's change, if it makes one, and leaves writing the object to the caller. */
  StoredObject settle(PendingObject draft, String chainId) {
    PendingObject.Outcome outcome = draft.settle(errors);
    StoredObject after = outcome.object();
    Change.Kind kind = outcome.change();
    if (kind == null) {
      return after;
    }
    counts.add(kind);
    long version = type.restores().versionAfter(after.version());
    String before = draft.before().shown();
    long number =
        log.add(
            chainId, kind, after.lastChange(), version, before, after.live() ? after.shown() : "");
    return new StoredObject(
        after.id(), version, after.holders(), number, after.shown(), after.waiting());
  }

  List<ChangeBatch> takeChanges() {
    return log.take();
  }

  long count(Change.Kind kind) {
    return counts.count(kind);
  }

  Derivations.Errors errors() {
    return errors;
  }

  /** Records the type's new state, and wakes its subscribers when the transaction commits. */
  void finish() {
    if (log.last() == type.lastChange() && errors.all().equals(type.derivedErrors())) {
      return;
    }
    long vanished = count(Change.Kind.VANISHED) - count(Change.Kind.RESTORED);
    handle.execute(
        """
        UPDATE object_type
        SET last_change = ?, live = live + ?, vanished = vanished + ?, derived_errors = ?
        WHERE id = ?
        """,
        log.last(),
        count(Change.Kind.CREATED) - vanished,
        vanished,
        Json.write(errors.all()),
        type.id());
    Notifications.send(handle, type.rid());
  }
}
