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
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.apache.avro.Schema;

/** Builds the decoders that turn a file's stored fields into the requested fields. */
record FieldDecoders(String location, AbsentColumns absent) {
  /** Decodes a stored record into a {@link StructVector} of the wanted fields. */
  FieldDecoder struct(AvroField stored, List<Field> wanted) {
    List<FieldDecoder> decoders = new ArrayList<>();
    BitSet found = new BitSet();
    for (AvroField member : stored.children()) {
      List<FieldDecoder> uses = new ArrayList<>();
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
      decoders.add(uses.isEmpty() ? (in, out) -> member.skip(in) : rereading(uses));
    }
    for (int i = found.nextClearBit(0); i < wanted.size(); i = found.nextClearBit(i + 1)) {
      Vector constant = absent.valueOf(wanted.get(i));
      decoders.add(intoField(i, (in, out) -> out.appendFrom(constant, 0)));
    }
    return structOf(decoders.toArray(FieldDecoder[]::new));
  }

  private FieldDecoder of(AvroField stored, Field wanted) {
    Type type = wanted.type();
    List<AvroField> children = stored.children();
    if (type.kind() == Type.Kind.UNKNOWN || stored.schema().getType() == Schema.Type.NULL) {
      return (in, out) -> {
        stored.skip(in);
        out.appendNull();
      };
    }
    FieldDecoder decoder =
        switch (stored.shape()) {
          case UNION ->
              union(
                  children.stream().map(branch -> of(branch, wanted)).toArray(FieldDecoder[]::new));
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
          "it stores column '%s' (field id %s) as %s, which cannot be read as %s"
              .formatted(wanted.name(), wanted.id(), stored.schema(), type));
    }
    return decoder;
  }

  private static FieldDecoder union(FieldDecoder[] branches) {
    return (in, out) -> branches[in.readBranch(branches.length)].decode(in, out);
  }

  private static FieldDecoder structOf(FieldDecoder... decoders) {
    return (in, out) -> {
      for (FieldDecoder decoder : decoders) {
        decoder.decode(in, out);
      }
      ((StructVector) out).endStruct();
    };
  }

  private static FieldDecoder intoField(int position, FieldDecoder decoder) {
    return (in, out) -> decoder.decode(in, ((StructVector) out).field(position));
  }

  /** Decodes a value once per requested field, since each may need different parts of it. */
  private static FieldDecoder rereading(List<FieldDecoder> uses) {
    return uses.size() == 1
        ? uses.get(0)
        : (in, out) -> {
          Block.Mark start = in.mark();
          for (FieldDecoder use : uses) {
            in.rewind(start);
            use.decode(in, out);
          }
        };
  }

  private static FieldDecoder repeated(FieldDecoder item) {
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

  /** Appends the next value of a block to a vector. */
  interface FieldDecoder {
    void decode(Block in, Vector out) throws IOException;
  }
}
