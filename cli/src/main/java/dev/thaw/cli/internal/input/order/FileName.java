package dev.thaw.cli.internal.input.order;

import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A file's path in natural order, in which day-2 comes before day-10. */
public final class FileName implements Comparable<FileName> {
  /** Splits a path into parts. The digits of a UUID, a hash or a rotated log's suffix are text. */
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
  private final Part[] parts;

  public FileName(String path) {
    this.path = path;
    List<Part> found = new ArrayList<>();
    for (Matcher part = PART.matcher(path.toLowerCase(Locale.ROOT)); part.find(); ) {
      String text = part.group();
      if (part.group("number") != null) {
        found.add(new Part(text, new BigInteger(text)));
      } else {
        // Text must not sort between two numbers, or the order would not be transitive.
        found.add(new Part(Character.isDigit(text.charAt(0)) ? ":" + text : text, null));
      }
    }
    this.parts = found.toArray(Part[]::new);
  }

  @Override
  public int compareTo(FileName other) {
    int order = Arrays.compare(parts, other.parts, Part::compareTo);
    return order != 0 ? order : path.compareTo(other.path);
  }

  /**
   * Whether the names show that this file is older. They do if their first difference is a number,
   * unless that number may be the day of a date whose month or year shows the opposite.
   */
  public boolean isClearlyBefore(FileName other) {
    int at = Arrays.mismatch(parts, other.parts, Part::compareTo);
    if (at < 0 || at == parts.length || at == other.parts.length) {
      return false;
    }
    Part mine = parts[at];
    Part theirs = other.parts[at];
    if (mine.number() == null || theirs.number() == null || mine.compareTo(theirs) > 0) {
      return false;
    } else if (mine.text().length() > 2 || theirs.text().length() > 2) {
      return !mayBeLaterDate(mine.text(), theirs.text());
    }
    return followsYear(at) || !restOfDateDisagrees(other, at);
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

  /** Whether a year precedes the number in the same file or folder name. */
  private boolean followsYear(int at) {
    for (int i = at - 1; i >= 0 && !parts[i].text().equals("/"); i--) {
      if (YEAR.matcher(parts[i].text()).matches()) {
        return true;
      }
    }
    return at >= 2 && YEAR.matcher(parts[at - 2].text()).matches();
  }

  private boolean restOfDateDisagrees(FileName other, int at) {
    boolean isInDate = true;
    for (int i = at + 1; i < parts.length && i < other.parts.length; i++) {
      Part mine = parts[i];
      int order = mine.compareTo(other.parts[i]);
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
}
