package dev.culvert.datasets.rows;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import dev.culvert.store.types.ColumnType;
import dev.culvert.store.types.ColumnType.Kind;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.BitVectorHelper;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.message.ArrowFieldNode;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.arrow.vector.types.DateUnit;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;

/** Copies batches, a column at a time, to and from the native memory that DuckDB works on. */
public final class ArrowBatches {
  private ArrowBatches() {}

  public static ArrowType arrowType(ColumnType type) {
    return switch (type.kind()) {
      case BOOLEAN -> ArrowType.Bool.INSTANCE;
      case INTEGER -> new ArrowType.Int(32, true);
      case LONG -> new ArrowType.Int(64, true);
      case DECIMAL -> new ArrowType.Decimal(type.precision(), type.scale(), 128);
      case FLOAT -> new ArrowType.FloatingPoint(FloatingPointPrecision.SINGLE);
      case DOUBLE -> new ArrowType.FloatingPoint(FloatingPointPrecision.DOUBLE);
      case DATE -> new ArrowType.Date(DateUnit.DAY);
      case TIMESTAMP -> new ArrowType.Timestamp(TimeUnit.MICROSECOND, null);
      case TIMESTAMPTZ -> new ArrowType.Timestamp(TimeUnit.MICROSECOND, "UTC");
      case BINARY -> ArrowType.Binary.INSTANCE;
      case STRING -> ArrowType.Utf8.INSTANCE;
    };
  }

  /** A copy that the caller must close. */
  public static ArrowRecordBatch toArrow(RowBatch batch, BufferAllocator allocator) {
    int rows = batch.rows();
    List<ArrowFieldNode> nodes = new ArrayList<>();
    List<ArrowBuf> buffers = new ArrayList<>();
    try {
      for (int i = 0; i < batch.columns().size(); i++) {
        ColumnVector vector = batch.column(i);
        nodes.add(new ArrowFieldNode(rows, vector.nullCount));
        buffers.add(copy(validity(vector, rows), (rows + 7) / 8, allocator));
        if (vector.width() == 0) {
          int length = Integer.BYTES * (rows + 1);
          ArrowBuf offsets = allocator.buffer(length).writerIndex(length);
          buffers.add(offsets);
          offsets.nioBuffer().order(LITTLE_ENDIAN).asIntBuffer().put(vector.offsets, 0, rows + 1);
        }
        buffers.add(
            vector.column().type().kind() == Kind.BOOLEAN
                ? copy(booleans(vector, rows), (rows + 7) / 8, allocator)
                : copy(vector.data, vector.start(rows), allocator));
      }
      return new ArrowRecordBatch(rows, nodes, buffers);
    } finally {
      buffers.forEach(ArrowBuf::close);
    }
  }

  /** Adds rows from {@code start} on, as many as fit but at least one, and returns how many. */
  public static int fromArrow(VectorSchemaRoot root, int start, RowBatch batch) {
    int count = Math.min(root.getRowCount() - start, batch.rowsLeft());
    while (count > 1 && variableBytes(root, start, count, batch) > batch.bytesLeft()) {
      count /= 2;
    }
    for (int i = 0; i < batch.columns().size(); i++) {
      copyColumn(root.getVector(i), start, count, batch.column(i));
    }
    batch.endRows(count);
    return count;
  }

  private static long variableBytes(VectorSchemaRoot root, int start, int count, RowBatch batch) {
    long bytes = 0;
    for (int i = 0; i < batch.columns().size(); i++) {
      if (batch.column(i).width() == 0) {
        ArrowBuf offsets = root.getVector(i).getOffsetBuffer();
        bytes += offsets.getInt(4L * (start + count)) - offsets.getInt(4L * start);
      }
    }
    return bytes;
  }

  private static void copyColumn(FieldVector from, int start, int count, ColumnVector to) {
    int first = to.size;
    int width = to.width();
    ArrowBuf data = from.getDataBuffer();
    switch (to.column().type().kind()) {
      case STRING, BINARY -> copyVariable(from, start, count, to);
      case BOOLEAN -> {
        for (int i = 0; i < count; i++) {
          to.putBoolean(BitVectorHelper.get(data, start + i) != 0);
        }
      }
      // Value by value, so that every NaN becomes the same one.
      case FLOAT -> {
        for (int i = 0; i < count; i++) {
          to.putFloat(data.getFloat(4L * (start + i)));
        }
      }
      case DOUBLE -> {
        for (int i = 0; i < count; i++) {
          to.putDouble(data.getDouble(8L * (start + i)));
        }
      }
      default -> data.getBytes((long) start * width, to.data, first * width, count * width);
    }
    to.size = first + count;
    if (from.getNullCount() > 0) {
      for (int i = 0; i < count; i++) {
        if (from.isNull(start + i)) {
          to.nulls[first + i] = true;
          to.nullCount++;
          Arrays.fill(to.data, (first + i) * width, (first + i + 1) * width, (byte) 0);
        }
      }
    }
  }

  private static void copyVariable(FieldVector from, int start, int count, ColumnVector to) {
    ArrowBuf offsets = from.getOffsetBuffer();
    int begin = offsets.getInt(4L * start);
    int length = offsets.getInt(4L * (start + count)) - begin;
    int at = to.offsets[to.size];
    to.reserve(length);
    from.getDataBuffer().getBytes(begin, to.data, at, length);
    offsets
        .nioBuffer(4L * (start + 1), 4 * count)
        .order(LITTLE_ENDIAN)
        .asIntBuffer()
        .get(to.offsets, to.size + 1, count);
    if (at != begin) {
      for (int i = to.size + 1; i <= to.size + count; i++) {
        to.offsets[i] += at - begin;
      }
    }
  }

  private static byte[] validity(ColumnVector vector, int rows) {
    byte[] bits = new byte[(rows + 7) / 8];
    Arrays.fill(bits, (byte) -1);
    if (vector.nullCount > 0) {
      for (int row = 0; row < rows; row++) {
        bits[row >> 3] ^= (byte) ((vector.nulls[row] ? 1 : 0) << (row & 7));
      }
    }
    return bits;
  }

  private static byte[] booleans(ColumnVector vector, int rows) {
    byte[] bits = new byte[(rows + 7) / 8];
    for (int row = 0; row < rows; row++) {
      bits[row >> 3] |= (byte) (vector.data[row] << (row & 7));
    }
    return bits;
  }

  private static ArrowBuf copy(byte[] bytes, int length, BufferAllocator allocator) {
    ArrowBuf buffer = allocator.buffer(Math.max(1, length));
    buffer.setBytes(0, bytes, 0, length);
    return buffer.writerIndex(length);
  }
}
