package dev.thaw.internal.data.encoding;

import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The range of key-hash slices that a file's rows fall in. Thaw records it in the file's name. */
public record SliceRange(String signature, int first, int last) {
  private static final Pattern IN_NAME =
      Pattern.compile("-h1_([0-9du.]+)_(\\d{1,3})_(\\d{1,3})\\.[a-z]+$");
  private static final int MAX_SIGNATURE_LENGTH = 100;

  /** Returns null if the name has no range, or has one for a different key. */
  public static @Nullable SliceRange ofFile(String location, String signature) {
    Matcher match =
        IN_NAME.matcher(location).region(location.lastIndexOf('/') + 1, location.length());
    return match.find() && match.group(1).equals(signature)
        ? new SliceRange(
            signature, Integer.parseInt(match.group(2)), Integer.parseInt(match.group(3)))
        : null;
  }

  /** Like {@link #ofFile}, but returns all slices instead of null. */
  public static SliceRange ofFileOrAll(String location, String signature) {
    return Objects.requireNonNullElseGet(
        ofFile(location, signature), () -> new SliceRange(signature, 0, KeyHash.SLICES - 1));
  }

  /** The end of a file's name, before its extension. */
  public String nameSuffix() {
    return signature.length() > MAX_SIGNATURE_LENGTH
        ? ""
        : "-h1_" + signature + "_" + first + "_" + last;
  }

  public int middle() {
    return (first + last) / 2;
  }

  public boolean contains(int slice) {
    return first <= slice && slice <= last;
  }

  /** Whether a file's name says that all of its rows fall in this range. */
  public boolean coversFile(String location) {
    SliceRange file = ofFile(location, signature);
    return file != null && contains(file.first) && contains(file.last);
  }

  public boolean overlaps(SliceRange other) {
    return first <= other.last && other.first <= last;
  }
}
