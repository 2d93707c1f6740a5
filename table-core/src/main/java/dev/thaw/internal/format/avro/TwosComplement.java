package dev.thaw.internal.format.avro;

/** Big-endian signed numbers of any width. */
final class TwosComplement {
  private TwosComplement() {}

  /** Whether the number keeps its value when only its last {@code length} bytes are kept. */
  static boolean fits(byte[] bytes, int start, int end, int length) {
    for (int i = start; i < end - length; i++) {
      if (bytes[i] != bytes[end - length] >> 7) {
        return false;
      }
    }
    return true;
  }
}
