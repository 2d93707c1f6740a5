package dev.thaw.internal.base.option;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLEncoder;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Keeps passwords, tokens and keys out of text that people see. */
public final class Secrets {
  private static final String MASK = "******";
  private static final String KEY =
      "(?:[\\w.-]{0,60}(?:password|passwd|pwd|secret|secret-key|secret-access-key|token|credential|api-?key|jaas\\.config|sse\\.key)|header\\.[\\w.-]+)";
  private static final String NO_REFERENCE = "(?!\\$\\{(?:env|file):[^}]*}(?:['\"&;@\\s]|$))";
  private static final Pattern SECRET_KEY = Pattern.compile("(?i)" + KEY);

  /** In a value that is just a URL, a secret runs up to the next parameter. */
  private static final Pattern IN_URL =
      Pattern.compile("(?i)[?&]" + KEY + "=" + NO_REFERENCE + "([^&]+)");

  /** In each of these, group 1 is a secret. */
  private static final List<Pattern> IN_TEXT =
      Stream.of(
              // 'key' = 'value', as in SQL
              "'" + KEY + "'\\s*=\\s*'" + NO_REFERENCE + "((?:[^']++|'')++)",
              // "key" : "value", as in JSON
              "\"" + KEY + "\"\\s*:\\s*\"" + NO_REFERENCE + "((?:[^\"\\\\]++|\\\\.)++)",
              // 'uri' = '…?key=value', as in SQL
              "'\\s*=\\s*'[^']*?[?&]" + KEY + "=" + NO_REFERENCE + "((?:[^&']++|'')++)",
              // ;key={value}, as in SQL Server's URLs
              ";" + KEY + "=\\{((?:[^}]++|}})++)",
              // key=value, as in a URL, a command line or a printed map
              "(?<![\\w.-])" + KEY + "=" + NO_REFERENCE + "((?:Bearer |Basic )?[^&;'\"\\s]+)",
              // //user:password@host
              "//[^/:@\\s'\"]*:(?!\\d{1,5}[/?;])" + NO_REFERENCE + "([^\\s'\"]+)@",
              // user/password@host, as in Oracle's URLs
              "jdbc:oracle:\\w+:[^/@\\s]+/([^@\\s]+)@")
          .map(expression -> Pattern.compile(expression, Pattern.CASE_INSENSITIVE))
          .toList();

  private Secrets() {}

  public static boolean isSecret(String key) {
    return SECRET_KEY.matcher(key).matches();
  }

  /** An option's value, as it may be shown. A reference to a secret is shown as it is. */
  public static String hide(String key, String value) {
    return isSecret(key) && !SecretReferences.isReference(value)
        ? MASK
        : hide(masked(IN_URL, value));
  }

  /** Masks whatever looks like a secret option, or like a password in a URL. */
  public static String hide(String text) {
    String result = text;
    for (Pattern pattern : IN_TEXT) {
      result = masked(pattern, result);
    }
    return result;
  }

  private static String masked(Pattern pattern, String text) {
    return pattern
        .matcher(text)
        .replaceAll(
            match ->
                Matcher.quoteReplacement(
                    match.group().substring(0, match.start(1) - match.start())
                        + MASK
                        + match.group().substring(match.end(1) - match.start())));
  }

  /** As {@link #hide(String)}, and masks the secrets of these options wherever they occur. */
  public static String hide(String text, Map<String, String> options) {
    List<String> secrets =
        options.entrySet().stream()
            .flatMap(option -> secretsOf(option.getKey(), option.getValue()))
            .flatMap(secret -> Stream.of(secret, URLEncoder.encode(secret, UTF_8)))
            // Masking every occurrence of a very short secret would reveal it.
            .filter(secret -> secret.length() > 3)
            .sorted(Comparator.comparingInt(String::length).reversed())
            .toList();
    String result = text;
    for (String secret : secrets) {
      result = result.replace(secret, MASK);
    }
    return hide(result);
  }

  private static Stream<String> secretsOf(String key, String value) {
    return isSecret(key)
        // Also the secret of "client:secret" and of "Bearer token" alone.
        ? Stream.of(value, value.replaceFirst("^[^: ]*[: ]", ""))
        : Stream.concat(Stream.of(IN_URL), IN_TEXT.stream())
            .flatMap(pattern -> pattern.matcher(value).results())
            .map(match -> match.group(1));
  }
}
