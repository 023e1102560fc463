package dev.culvert.objects.writing;

import dev.culvert.objects.types.TypeLayout;
import dev.culvert.objects.types.TypeState;
import dev.culvert.objects.types.TypeStates;
import dev.culvert.store.streams.RowChange;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import org.jdbi.v3.core.Handle;

/** Brings a stream's publishes to the objects of the types that read it. */
public final class StreamFeed {
  private final TypeStates states = new TypeStates();

  /**
   * Call it in the transaction that stores the publish, with the stream locked and after {@code
   * StreamRows.useIndexes}. It does not wait for a sync: the changes for a type that is held go to
   * its backlog.
   *
   * @return how many of the rows do not fit one or more of the types
   */
  public int apply(Handle handle, String streamRid, List<RowChange> changes, String chainId) {
    if (changes.isEmpty()) {
      return 0;
    }
    List<TypeState> types = states.lockReadersOf(handle, streamRid);
    BitSet misfits = new BitSet();
    for (TypeState type : types) {
      if (type.heldBy() != null) {
        Backlog.add(handle, type, new Backlog.Publish(streamRid, chainId, changes));
      }
      TypeLayout layout = type.layout();
      Optional<TypeLayout.Source> source =
          layout == null ? Optional.empty() : layout.stream(streamRid);
      if (layout == null || source.isEmpty()) {
        continue;
      }
      StreamInputs reader = new StreamInputs(layout, source.get());
      List<DatasourceInput> inputs = read(reader, changes, misfits);
      if (type.heldBy() == null) {
        ObjectWriter writer = new ObjectWriter(handle, type, layout, false);
        write(writer, inputs, chainId);
        Bindings.addRejections(handle, type, reader);
        StreamMisfits.update(handle, type, reader, changes);
        writer.finish();
      }
    }
    return misfits.cardinality();
  }

  /** Marks the places of the rows that do not fit. */
  static List<DatasourceInput> read(StreamInputs reader, List<RowChange> changes, BitSet misfits) {
    List<DatasourceInput> inputs = new ArrayList<>();
    for (int i = 0; i < changes.size(); i++) {
      int rejected = reader.rejected();
      Optional<DatasourceInput> input = reader.read(changes.get(i));
      if (reader.rejected() > rejected) {
        misfits.set(i);
      } else {
        input.ifPresent(inputs::add);
      }
    }
    return inputs;
  }

  /** Each input is a change of its own, even if the next one is of the same object. */
  static void write(ObjectWriter writer, List<DatasourceInput> inputs, String chainId) {
    writer.fetch(inputs.stream().map(DatasourceInput::id).toList());
    for (DatasourceInput input : inputs) {
      PendingObject draft = new PendingObject(writer.layout(), writer.current(input.id()));
      draft.apply(input);
      writer.save(draft, chainId);
    }
    writer.flush();
  }
}
