package dev.thaw.cli.internal.input.order;

import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A file's path, ordered with its numbers as numbers: day-2 comes before day-10. */
final class FileName implements Comparable<FileName> {
  /** A UUID, a hash, and the suffix of a rotated log hold digits that are no sequence numbers. */
  private static final Pattern PART =
      Pattern.compile(
          "\\p{XDigit}{8}(?:-\\p{XDigit}{4}){3}-\\p{XDigit}{12}"
              + "|(?<!\\p{Alnum})(?=\\d*[a-f]\\p{XDigit}*[a-f]|\\d+[a-f])\\p{XDigit}{8,}(?!\\p{Alnum})"
              + "|\\.(?:jsonl?|ndjson|csv|log)\\.\\d{1,3}(?!\\d)|(?<number>\\d+)|\\p{L}+|(?s:.)");

  /** Six or eight digits that could be a date that starts with the day or the month. */
  private static final Pattern COMPACT_DATE =
      Pattern.compile("(0[1-9]|[12]\\d|3[01])(0[1-9]|[12]\\d|3[01])((?:19|20)?\\d\\d)");

  private static final Pattern YEAR = Pattern.compile("(19|20)\\d\\d");
  private static final Pattern YEAR_FIRST =
      Pattern.compile("(19|20)\\d\\d(0[1-9]|1[0-2])(\\d\\d)?");
  private static final Pattern MONTH =
      Pattern.compile(
          "jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?"
              + "|oct(ober)?|nov(ember)?|dec(ember)?");

  private record Part(String text, @Nullable BigInteger number) {
    int compareTo(Part other) {
      return number != null && other.number != null
          ? number.compareTo(other.number)
          : text.compareTo(other.text);
    }
  }

  private final String path;
  private final List<Part> parts = new ArrayList<>();

  FileName(String path) {
    this.path = path;
    for (Matcher part = PART.matcher(path.toLowerCase(Locale.ROOT)); part.find(); ) {
      String text = part.group();
      if (part.group("number") != null) {
        parts.add(new Part(text, new BigInteger(text)));
      } else {
        // Text must not sort between two numbers, or the order would not be transitive.
        parts.add(new Part(Character.isDigit(text.charAt(0)) ? ":" + text : text, null));
      }
    }
  }

  @Override
  public int compareTo(FileName other) {
    int at = firstDifference(other);
    if (at < parts.size() && at < other.parts.size()) {
      return parts.get(at).compareTo(other.parts.get(at));
    }
    return parts.size() != other.parts.size()
        ? Integer.compare(parts.size(), other.parts.size())
        : path.compareTo(other.path);
  }

  /**
   * Whether the names show that this file is the older one. They do if they first differ in a
   * number, unless that may be the day of a date whose month or year says otherwise.
   */
  boolean isClearlyBefore(FileName other) {
    int at = firstDifference(other);
    if (at == parts.size() || at == other.parts.size()) {
      return false;
    }
    Part mine = parts.get(at);
    Part theirs = other.parts.get(at);
    if (mine.number() == null || theirs.number() == null || mine.compareTo(theirs) > 0) {
      return false;
    } else if (mine.text().length() > 2 || theirs.text().length() > 2) {
      return !mayBeLaterDate(mine.text(), theirs.text());
    }
    return followsYear(at) || !restOfDateDisagrees(other, at);
  }

  private int firstDifference(FileName other) {
    int at = 0;
    while (at < parts.size()
        && at < other.parts.size()
        && parts.get(at).compareTo(other.parts.get(at)) == 0) {
      at++;
    }
    return at;
  }

  private static boolean mayBeLaterDate(String smaller, String larger) {
    Matcher first = COMPACT_DATE.matcher(smaller);
    Matcher second = COMPACT_DATE.matcher(larger);
    return first.matches()
        && second.matches()
        && !(YEAR_FIRST.matcher(smaller).matches() && YEAR_FIRST.matcher(larger).matches())
        && (first.group(2).compareTo(second.group(2)) > 0
            || first.group(3).compareTo(second.group(3)) > 0);
  }

  /** Whether a year stands before the number in the same file or folder name. */
  private boolean followsYear(int at) {
    for (int i = at - 1; i >= 0 && !parts.get(i).text().equals("/"); i--) {
      if (YEAR.matcher(parts.get(i).text()).matches()) {
        return true;
      }
    }
    return at >= 2 && YEAR.matcher(parts.get(at - 2).text()).matches();
  }

  private boolean restOfDateDisagrees(FileName other, int at) {
    boolean isInDate = true;
    for (int i = at + 1; i < parts.size() && i < other.parts.size(); i++) {
      Part mine = parts.get(i);
      int order = mine.compareTo(other.parts.get(i));
      if (mine.number() != null) {
        if (order > 0 && (isInDate || YEAR.matcher(mine.text()).matches())) {
          return true;
        }
      } else if (MONTH.matcher(mine.text()).matches()) {
        if (order != 0) {
          return true;
        }
      } else if (Character.isLetter(mine.text().charAt(0))) {
        isInDate = false;
      }
    }
    return false;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof FileName name && path.equals(name.path);
  }

  @Override
  public int hashCode() {
    return path.hashCode();
  }
}
