package dev.thaw.internal.base.path;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Locale;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.codec.digest.MurmurHash3;
import org.jspecify.annotations.Nullable;

/**
 * Random ids for file names that also identify the file's owner, so that clean-up is safe in a
 * shared folder. Such an id is a UUID of version 8 whose last 48 bits are a hash of the owner: the
 * table's UUID for data files, delete files and manifests, and the catalog for metadata files.
 */
public final class OwnedIds {
  private static final Pattern OWNED =
      Pattern.compile(
          "\\p{XDigit}{8}-\\p{XDigit}{4}-8\\p{XDigit}{3}-\\p{XDigit}{4}-(\\p{XDigit}{12})");
  private static final long VERSION_BITS = 0xf000L;
  private static final long VERSION_8 = 0x8000L;
  private static final long OWNER_BITS = (1L << 48) - 1;

  private OwnedIds() {}

  public static UUID next(String owner) {
    UUID random = UniqueIds.next();
    return new UUID(
        (random.getMostSignificantBits() & ~VERSION_BITS) | VERSION_8,
        (random.getLeastSignificantBits() & ~OWNER_BITS) | hash(owner));
  }

  /** Whether the file's name has an id of this owner. */
  public static boolean isOf(@Nullable String owner, String location) {
    Matcher id = OWNED.matcher(Locations.name(location));
    return owner != null && id.find() && Long.parseLong(id.group(1), 16) == hash(owner);
  }

  /** Whether the file's name has an id of any other owner. */
  public static boolean isOfOtherThan(@Nullable String owner, String location) {
    return hasOwner(location) && !isOf(owner, location);
  }

  public static boolean hasOwner(String location) {
    return OWNED.matcher(Locations.name(location)).find();
  }

  private static long hash(String owner) {
    return MurmurHash3.hash128x64(owner.toLowerCase(Locale.ROOT).getBytes(UTF_8))[0] & OWNER_BITS;
  }
}
