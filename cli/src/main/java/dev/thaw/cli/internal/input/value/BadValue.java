package dev.thaw.cli.internal.input.value;

import com.fasterxml.jackson.databind.JsonNode;
import org.apache.commons.lang3.StringUtils;

/** A value or row that does not fit the table. The file's reader adds the file name and line. */
public final class BadValue extends RuntimeException {
  private static final long serialVersionUID = 1L;
  private static final int MAX_SHOWN = 80;

  private final String column;

  public BadValue(String problem) {
    this("", problem);
  }

  private BadValue(String column, String problem) {
    // With ignore-parse-errors there may be one for each row, and a stack trace is costly.
    super(problem, null, false, false);
    this.column = column;
  }

  /** {@code problem} completes a sentence whose subject is the value. */
  static BadValue of(String value, String problem) {
    return new BadValue(shown(value) + " " + problem);
  }

  static BadValue of(JsonNode value, String problem) {
    return of(value.isContainerNode() ? value.toString() : value.asText(), problem);
  }

  public static String shown(String value) {
    return "'" + StringUtils.abbreviate(value, MAX_SHOWN) + "'";
  }

  /** Returns the same problem, located in the column or field with this name. */
  public BadValue in(String name) {
    return new BadValue(column.isEmpty() ? name : name + "." + column, problem());
  }

  /** Empty if the problem is with the row as a whole. */
  public String column() {
    return column;
  }

  public String problem() {
    return String.valueOf(getMessage());
  }
}
