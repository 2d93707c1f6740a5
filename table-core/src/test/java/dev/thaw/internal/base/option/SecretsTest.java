package dev.thaw.internal.base.option;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SecretsTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "WITH ('jdbc.password' = 'hun''ter2', 'a' = 'kept')",
        "'credential'='id:hunter2' kept",
        "{\"token\" : \"hun\\\"ter2\", \"a\": \"kept\"}",
        "jdbc:postgresql://kept/db?user=a&password=hunter2&ssl=true",
        "jdbc:sqlserver://kept;Password=hunter2;a=b",
        "jdbc:mysql://root:hun/t@ter2@kept/db",
        "jdbc:oracle:thin:scott/hunter2@kept",
        "--catalog s3.secret-access-key=hunter2 kept",
        "'header.Authorization'='Basic hunter2', kept",
        "'uri' = 'jdbc:postgresql://kept/db?sslpassword=hunter2'",
        "'uri' = 'jdbc:postgresql://db/a?password=hun;te''r\"ter2&user=kept'",
        "jdbc:sqlserver://kept;password={hun;ter2};a=b",
        "'api-key' = 'hunter2', kept",
        "'properties.sasl.jaas.config' = 'Login required password=\"hunter2\";', kept",
        "'token'='${env:A}hunter2' kept"
      })
  void masksTheSecretAlone(String text) {
    assertThat(Secrets.hide(text)).doesNotContain("hun", "ter2").contains("kept", "******");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "'token' = '${env:TOKEN}'",
        "jdbc:postgresql://host:5432/db?password=${file:/run/key}&a=b",
        "'token-refresh-enabled'='true'",
        "http://host:8181/path",
        "jdbc:postgresql://host:5432/db?user=me@example.org"
      })
  void leavesAloneWhatIsNoSecret(String text) {
    assertThat(Secrets.hide(text)).isEqualTo(text);
  }

  @ParameterizedTest
  @ValueSource(strings = {"hun;ter2", "hun'ter2", "hun ter2", ";hunter2", "\"hunter2"})
  void masksAllOfAPasswordInAUrl(String password) {
    String url = "jdbc:postgresql://host/db?password=" + password + "&user=kept";
    CatalogOptions options = new CatalogOptions(Map.of("uri", url));

    assertThat(List.of(options.shown("uri"), options.hidden("Cannot parse " + url)))
        .allSatisfy(text -> assertThat(text).doesNotContain("hun", "ter2").contains("kept"));
  }

  @Test
  void looksUpReferencesAndNamesAMissingOne() {
    CatalogOptions options =
        new CatalogOptions(
            Map.of(
                "a",
                "<${env:PATH}>",
                "token",
                "${env:THAW_NO_SUCH_VARIABLE}",
                "jdbc.password",
                "hunter2"));

    assertThat(options.get("a")).isEqualTo("<" + System.getenv("PATH") + ">");
    assertThatThrownBy(() -> options.get("token"))
        .hasMessageContainingAll("'token'", "THAW_NO_SUCH_VARIABLE");
    assertThat(options.toString())
        .contains("${env:THAW_NO_SUCH_VARIABLE}")
        .doesNotContain("hunter2");
  }
}
