package dev.thaw.cli.internal.demo;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thaw.row.ChangeKind;
import java.math.BigDecimal;
import java.time.LocalDateTime;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ReplicaTest {
  private final Order order =
      new Order(1, "new", BigDecimal.ONE, LocalDateTime.of(2025, 1, 1, 0, 0));
  private final Replica replica = new Replica();

  @BeforeEach
  void insertOrder() {
    replica.apply(ChangeKind.INSERT, order);
  }

  @Test
  void refusesADoubledInsert() {
    assertThatThrownBy(() -> replica.apply(ChangeKind.INSERT, order))
        .hasMessageStartingWith("Mismatch");
  }

  @Test
  void refusesARetractionOfAnotherRow() {
    assertThatThrownBy(() -> replica.apply(ChangeKind.DELETE, order.withStatus("paid")))
        .hasMessageStartingWith("Mismatch");
  }

  @Test
  void noticesLostDoubledAndChangedRows() {
    replica.checkEquals("the table", List.of(order));
    for (List<Order> rows :
        List.of(List.<Order>of(), List.of(order, order), List.of(order.withStatus("paid")))) {
      assertThatThrownBy(() -> replica.checkEquals("the table", rows))
          .hasMessageContaining("the table");
    }
  }
}
