package dev.thaw.examples.pgbench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The example's checks do notice wrong rows. */
class ChecksTest {
  private static final Account OLD = new Account(1, 1, 10, null);
  private static final Account NEW = new Account(1, 1, 20, null);

  @ParameterizedTest
  @ValueSource(
      strings = {
        "+I old, +I new",
        "-D old",
        "+I old, -D new",
        "+I old, -U new",
        "+U new",
        "+I old, +U new",
        "+I old, -U old, +I new"
      })
  void aWrongChangelogIsRefused(String changes) {
    assertThatThrownBy(() -> replay(changes)).hasMessageStartingWith("The changelog is wrong");
  }

  @Test
  void aRightChangelogIsCounted() {
    ChangelogReplay changelog = replay("+I old, -D old, +I old, -U old, +U new");

    assertThat(changelog.rows()).containsExactly(NEW);
    assertThat(changelog.counts()).isEqualTo(new ChangelogReplay.Counts(2, 1, 1, 1));
  }

  @Test
  void aStaleLostOrDoubledRowIsAMismatch() {
    List<Account> right = List.of(NEW);
    assertThat(new Comparison(right, right, right, null).agrees()).isTrue();
    for (List<Account> wrong : List.of(List.of(OLD), List.<Account>of(), List.of(NEW, NEW))) {
      assertThat(new Comparison(right, wrong, right, null).agrees()).isFalse();
      assertThat(new Comparison(right, right, wrong, null).agrees()).isFalse();
      assertThat(new Comparison(right, right, right, wrong).agrees()).isFalse();
    }
    assertThat(new Comparison(right, List.of(OLD), right, null).report())
        .contains("extra   " + OLD, "missing " + NEW, "MISMATCH");
  }

  private static ChangelogReplay replay(String changes) {
    ChangelogReplay changelog = new ChangelogReplay();
    Pattern.compile(", ")
        .splitAsStream(changes)
        .forEach(
            change -> changelog.apply(change.substring(0, 2), change.endsWith("old") ? OLD : NEW));
    return changelog;
  }
}
