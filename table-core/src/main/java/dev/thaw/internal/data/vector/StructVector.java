package dev.thaw.internal.data.vector;

/** Structs, as one vector per field. Where a struct is null, so is each of its fields. */
public final class StructVector extends Vector {
  private final Vector[] fields;

  StructVector(Vector[] fields) {
    this.fields = fields;
  }

  /** Wraps filled vectors as structs, none of which is null. */
  public static StructVector over(Vector[] fields, int size) {
    StructVector struct = new StructVector(fields);
    struct.size = size;
    return struct;
  }

  public int fieldCount() {
    return fields.length;
  }

  public Vector field(int position) {
    return fields[position];
  }

  /** Counts one struct whose fields the caller appends. */
  public void endStruct() {
    size++;
  }

  @Override
  public void clear() {
    super.clear();
    for (Vector field : fields) {
      field.clear();
    }
  }

  @Override
  public long usedBytes() {
    long bytes = 0;
    for (Vector field : fields) {
      bytes += field.usedBytes();
    }
    return bytes;
  }

  @Override
  Vector select(int[] rows, int count) {
    return over(selectAll(fields, rows, count), count).withNullsOf(this, rows);
  }

  @Override
  void appendPlaceholder() {
    for (Vector field : fields) {
      field.appendNull();
    }
    size++;
  }

  @Override
  void appendValueFrom(Vector source, int row) {
    for (int i = 0; i < fields.length; i++) {
      fields[i].appendFrom(((StructVector) source).fields[i], row);
    }
    size++;
  }
}
