package dev.thaw.internal.avro;

import dev.thaw.internal.vector.Vector;
import java.io.IOException;

/** Appends the next value of a block to a vector. */
interface ValueDecoder {
  void decode(Block in, Vector out) throws IOException;
}
