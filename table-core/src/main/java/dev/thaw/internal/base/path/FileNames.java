package dev.thaw.internal.base.path;

import java.util.Locale;
import java.util.UUID;
import java.util.regex.Pattern;

/** The names that Thaw's writers give to data and delete files. */
public final class FileNames {
  private static final int UUID_LENGTH = 36;
  private static final Pattern OURS =
      Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}-\\d{5,}[-.].*");

  private FileNames() {}

  /** The names of one writer sort in the order of their numbers. */
  public static String of(UUID writer, int number, String suffix) {
    return writer + "-" + String.format(Locale.ROOT, "%05d", number) + suffix;
  }

  /** The writer of a file that {@link #isOurs}. */
  public static String writerOf(String location) {
    return Locations.name(location).substring(0, UUID_LENGTH);
  }

  /** A new name that says the same about a file's content as its old one. */
  public static String ofCopy(UUID id, String name) {
    return isOurs(name)
        ? id + name.substring(UUID_LENGTH)
        : id + "-copy" + name.substring(Math.max(0, name.lastIndexOf('.')));
  }

  public static boolean isOurs(String name) {
    return OURS.matcher(name).matches();
  }
}
