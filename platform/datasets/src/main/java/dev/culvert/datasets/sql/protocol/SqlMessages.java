package dev.culvert.datasets.sql.protocol;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import dev.culvert.datasets.rows.ArrowBatches;
import dev.culvert.datasets.rows.RowBatch;
import dev.culvert.store.errors.Failure;
import dev.culvert.store.json.Json;
import dev.culvert.store.types.Column;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorLoader;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ReadChannel;
import org.apache.arrow.vector.ipc.WriteChannel;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.arrow.vector.ipc.message.MessageSerializer;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/**
 * What the platform and a confined process say over its standard input and output. Each request
 * gets one reply, and those that ask for rows get an Arrow batch after each {@link Batch} until
 * {@link Done}. A {@link Failed} can stand in for any reply, and ends the answer. Both ends are
 * always the same build, so nothing here has a version.
 */
public final class SqlMessages {
  private SqlMessages() {}

  /** A request or a reply. */
  @JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME)
  @JsonSubTypes({
    @JsonSubTypes.Type(Parse.class), @JsonSubTypes.Type(Check.class), @JsonSubTypes.Type(Run.class),
    @JsonSubTypes.Type(Keys.class), @JsonSubTypes.Type(Forget.class),
        @JsonSubTypes.Type(Names.class),
    @JsonSubTypes.Type(Outlined.class), @JsonSubTypes.Type(Batch.class),
        @JsonSubTypes.Type(Done.class),
    @JsonSubTypes.Type(Failed.class)
  })
  public sealed interface Message {}

  /** Asks for {@link Names}, which must be among the inputs if those are given. */
  public record Parse(String sql, @Nullable List<SqlTableName> inputs, boolean repeatable)
      implements Message {}

  /** Asks for {@link Outlined}. */
  public record Check(Query query) implements Message {}

  /** Asks for {@link Outlined}, and then the result's rows. */
  public record Run(Query query, Bounds bounds) implements Message {}

  /** Asks for the affected keys of the query that ran, as rows. */
  public record Keys() implements Message {}

  /** Ends a session, and has no reply. The next gets a new database. */
  public record Forget() implements Message {}

  /** The tables that a query reads. */
  public record Names(List<SqlTableName> tables) implements Message {}

  /** The query is accepted. */
  public record Outlined(Outline outline) implements Message {}

  /** Rows follow. */
  public record Batch() implements Message {}

  /** The last row has been sent. */
  public record Done() implements Message {}

  /** The process is ready for {@link Forget}. */
  public record Failed(Failure failure) implements Message {}

  public static void write(DataOutputStream out, Message message) throws IOException {
    byte[] json = Json.MAPPER.writerFor(Message.class).writeValueAsBytes(message);
    out.writeInt(json.length);
    out.write(json);
    out.flush();
  }

  public static Message read(DataInputStream in) throws IOException {
    int length = in.readInt();
    return Json.MAPPER.readValue(in.readNBytes(length), Message.class);
  }

  public static void writeRows(DataOutputStream out, RowBatch rows, BufferAllocator allocator)
      throws IOException {
    try (ArrowRecordBatch batch = ArrowBatches.toArrow(rows, allocator)) {
      write(out, new Batch());
      MessageSerializer.serialize(new WriteChannel(Channels.newChannel(out)), batch);
      out.flush();
    }
  }

  /** Reads the rows after a {@link Batch} into vectors from {@link #vectors}. */
  public static void readRows(InputStream in, VectorSchemaRoot into, BufferAllocator allocator)
      throws IOException {
    try (ArrowRecordBatch batch =
        MessageSerializer.deserializeRecordBatch(
            new ReadChannel(Channels.newChannel(in)), allocator)) {
      new VectorLoader(into).load(batch);
    }
  }

  public static VectorSchemaRoot vectors(List<Column> columns, BufferAllocator allocator) {
    List<Field> fields =
        columns.stream()
            .map(it -> Field.nullable(it.name(), ArrowBatches.arrowType(it.type())))
            .toList();
    return VectorSchemaRoot.create(new Schema(fields), allocator);
  }
}
