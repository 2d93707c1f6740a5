package dev.thaw.flink.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.CompletableFuture;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.junit.jupiter.api.Test;

class AwaitTest {
  @Test
  void stopsWaitingForAnAnswerOnceTheJobHasEnded() {
    JobClient job =
        Jobs.start(
            SharedCluster.configuration(),
            env -> env.fromSequence(1, 1).sinkTo(new DiscardingSink<>()));

    assertThat(Await.answer(job, new CompletableFuture<String>())).isNull();
  }
}
