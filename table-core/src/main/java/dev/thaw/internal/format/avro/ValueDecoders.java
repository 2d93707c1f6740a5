package dev.thaw.internal.format.avro;

import dev.thaw.error.CorruptFileException;
import dev.thaw.internal.data.vector.ListVector;
import dev.thaw.internal.data.vector.StructVector;
import dev.thaw.internal.data.vector.Vector;
import dev.thaw.internal.format.AbsentColumns;
import dev.thaw.schema.Field;
import dev.thaw.schema.ListType;
import dev.thaw.schema.MapType;
import dev.thaw.schema.StructType;
import dev.thaw.schema.Type;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.apache.avro.Schema;

/** Plans how the fields of one file are decoded as the fields that a read asks for. */
record ValueDecoders(String location, AbsentColumns absent) {
  /** Decodes a stored record into a {@link StructVector} of the wanted fields. */
  ValueDecoder struct(StoredField stored, List<Field> wanted) {
    List<ValueDecoder> steps = new ArrayList<>();
    BitSet found = new BitSet();
    for (StoredField member : stored.children()) {
      List<ValueDecoder> uses = new ArrayList<>();
      for (int i = 0; i < wanted.size(); i++) {
        if (member.hasId(wanted.get(i).id())) {
          if (found.get(i)) {
            throw new CorruptFileException(
                location, "two of its columns have field id " + member.id());
          }
          found.set(i);
          uses.add(intoField(i, of(member, wanted.get(i))));
        }
      }
      steps.add(uses.isEmpty() ? (in, out) -> member.skip(in) : fromSamePlace(uses));
    }
    for (int i = found.nextClearBit(0); i < wanted.size(); i = found.nextClearBit(i + 1)) {
      Vector constant = absent.valueOf(wanted.get(i));
      steps.add(intoField(i, (in, out) -> out.appendFrom(constant, 0)));
    }
    return structOf(steps.toArray(ValueDecoder[]::new));
  }

  private ValueDecoder of(StoredField stored, Field wanted) {
    Type type = wanted.type();
    List<StoredField> children = stored.children();
    if (type.kind() == Type.Kind.UNKNOWN || stored.schema().getType() == Schema.Type.NULL) {
      return (in, out) -> {
        stored.skip(in);
        out.appendNull();
      };
    }
    ValueDecoder decoder =
        switch (stored.shape()) {
          case UNION ->
              union(
                  children.stream().map(branch -> of(branch, wanted)).toArray(ValueDecoder[]::new));
          case RECORD -> type instanceof StructType ? struct(stored, type.fields()) : null;
          case LIST ->
              type instanceof ListType list ? repeated(of(children.get(0), list.element())) : null;
          case MAP ->
              type instanceof MapType map
                  ? repeated(
                      structOf(
                          intoField(0, of(children.get(0), map.key())),
                          intoField(1, of(children.get(1), map.value()))))
                  : null;
          case PRIMITIVE -> PrimitiveDecoders.of(stored.schema(), type);
        };
    if (decoder == null) {
      throw new CorruptFileException(
          location,
          "it stores column '"
              + wanted.name()
              + "' (field id "
              + wanted.id()
              + ") as "
              + stored.schema()
              + ", which cannot be read as "
              + type);
    }
    return decoder;
  }

  private static ValueDecoder union(ValueDecoder[] branches) {
    return (in, out) -> branches[in.readBranch(branches.length)].decode(in, out);
  }

  private static ValueDecoder structOf(ValueDecoder... steps) {
    return (in, out) -> {
      for (ValueDecoder step : steps) {
        step.decode(in, out);
      }
      ((StructVector) out).endStruct();
    };
  }

  private static ValueDecoder intoField(int position, ValueDecoder decoder) {
    return (in, out) -> decoder.decode(in, ((StructVector) out).field(position));
  }

  /** Decodes a value once for each request, since two may want different parts of it. */
  private static ValueDecoder fromSamePlace(List<ValueDecoder> uses) {
    return uses.size() == 1
        ? uses.get(0)
        : (in, out) -> {
          Block.Mark start = in.mark();
          for (ValueDecoder use : uses) {
            in.rewind(start);
            use.decode(in, out);
          }
        };
  }

  private static ValueDecoder repeated(ValueDecoder item) {
    return (in, out) -> {
      ListVector list = (ListVector) out;
      int length = 0;
      for (int count = in.readItemCount(); count > 0; count = in.readItemCount()) {
        for (int i = 0; i < count; i++) {
          item.decode(in, list.elements());
        }
        length += count;
      }
      list.endList(length);
    };
  }
}
