package dev.thaw.internal.format.avro;

import dev.thaw.internal.data.vector.Vector;
import java.io.IOException;

/** Appends the next value of a block to a vector. */
interface FieldDecoder {
  void decode(Block in, Vector out) throws IOException;
}
