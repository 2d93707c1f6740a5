package dev.thaw.flink.common.internal;

import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import java.util.Optional;
import org.apache.commons.text.similarity.LevenshteinDistance;

/** Finds what a misspelt name may have meant. */
public final class Spelling {
  private Spelling() {}

  public static String nearest(String name, Collection<String> known) {
    return known.stream()
        .sorted()
        .min(Comparator.comparingInt(candidate -> distance(name, candidate)))
        .orElseThrow();
  }

  /** The nearest name, if it is close enough to be a typo: one edit in a short name, else two. */
  public static Optional<String> likely(String name, Collection<String> known) {
    int typos = name.length() < 5 ? 1 : 2;
    return known.isEmpty()
        ? Optional.empty()
        : Optional.of(known.contains(name) ? name : nearest(name, known))
            .filter(found -> distance(name, found) <= typos || isSameLetters(name, found));
  }

  private static boolean isSameLetters(String left, String right) {
    return Arrays.equals(left.chars().sorted().toArray(), right.chars().sorted().toArray());
  }

  public static int distance(String left, String right) {
    return LevenshteinDistance.getDefaultInstance()
        .apply(left.toLowerCase(Locale.ROOT), right.toLowerCase(Locale.ROOT));
  }
}
