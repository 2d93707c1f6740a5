package dev.thaw.cli.internal.shell;

import java.util.Locale;
import java.util.Map;
import org.jline.reader.CompletingParsedLine;
import org.jline.reader.LineReader;
import org.jline.reader.impl.CompletionMatcherImpl;

/** Lets {@code val} complete to {@code `value`}, in any letter case. */
final class UnquotedNameMatcher extends CompletionMatcherImpl {
  private String typed = "";

  @Override
  public void compile(
      Map<LineReader.Option, Boolean> options,
      boolean prefix,
      CompletingParsedLine line,
      boolean caseInsensitive,
      int errors,
      String originalGroupName) {
    reset(true);
    typed = unquoted(line.word());
    matchers.add(simpleMatcher(candidate -> unquoted(candidate).startsWith(typed)));
    exact = candidate -> false;
  }

  /** The prefix replaces the typed text, so it is offered only if it is longer. */
  @Override
  public String getCommonPrefix() {
    String common = super.getCommonPrefix();
    return unquoted(common).length() > typed.length() ? common : "";
  }

  private static String unquoted(String name) {
    return name.replace("`", "").toLowerCase(Locale.ROOT);
  }
}
