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
    typed = bare(line.word());
    matchers.add(simpleMatcher(candidate -> bare(candidate).startsWith(typed)));
    exact = candidate -> false;
  }

  /** It replaces what was typed, and so must not be less. */
  @Override
  public String getCommonPrefix() {
    String common = super.getCommonPrefix();
    return bare(common).length() > typed.length() ? common : "";
  }

  private static String bare(String name) {
    return name.replace("`", "").toLowerCase(Locale.ROOT);
  }
}
