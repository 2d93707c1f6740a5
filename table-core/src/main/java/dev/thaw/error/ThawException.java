package dev.thaw.error;

import org.jspecify.annotations.Nullable;

/**
 * A failure that Thaw can explain: its message gives the table or file, the cause and the way out.
 */
public abstract class ThawException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private @Nullable String table;

  ThawException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }

  /**
   * For Thaw's own modules: names the table in the message, unless one is named already, and
   * returns this exception.
   */
  public final ThawException inTable(Object name) {
    if (table == null) {
      table = name.toString();
    }
    return this;
  }

  @Override
  public final String getMessage() {
    return (table == null ? "" : "Table " + table + ": ") + super.getMessage();
  }
}
