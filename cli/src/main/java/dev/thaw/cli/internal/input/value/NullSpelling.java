package dev.thaw.cli.internal.input.value;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.TextNode;
import org.jspecify.annotations.Nullable;

/** A CSV field without quotes that is a null in some files and a text in others. */
public enum NullSpelling {
  EMPTY(""),
  WORD("NULL"),
  BACKSLASH_N("\\N");

  private static final NullSpelling[] ALL = values();

  /** Such a field, until its file has shown what it means. */
  private static final class Undecided extends TextNode {
    private static final long serialVersionUID = 1L;

    Undecided(String text) {
      super(text);
    }
  }

  private final String text;

  NullSpelling(String text) {
    this.text = text;
  }

  public String text() {
    return text;
  }

  /** The node for a field without quotes, from which {@link #of} gives its spelling back. */
  public static JsonNode node(String field) {
    return withText(field) == null ? TextNode.valueOf(field) : new Undecided(field);
  }

  static @Nullable NullSpelling of(JsonNode field) {
    return field instanceof Undecided ? withText(field.asText()) : null;
  }

  private static @Nullable NullSpelling withText(String field) {
    for (NullSpelling spelling : ALL) {
      if (spelling.text.equals(field)) {
        return spelling;
      }
    }
    return null;
  }
}
