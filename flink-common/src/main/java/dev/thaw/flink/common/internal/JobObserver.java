package dev.thaw.flink.common.internal;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.transformations.SourceTransformationWrapper;
import org.apache.flink.streaming.api.transformations.StubTransformation;

/**
 * Lets a connector inspect the whole job graph, which does not exist yet when the connector is
 * added. It works because Flink resolves a {@link StubTransformation} by testing every
 * transformation of the job against it.
 *
 * <p>Neither this class nor the stub becomes an operator, so operator ids do not change.
 */
public final class JobObserver<T> extends SourceTransformationWrapper<T> {
  private final Transformation<T> input;
  private final Consumer<List<Transformation<?>>> listener;

  private JobObserver(Transformation<T> input, Consumer<List<Transformation<?>>> listener) {
    super(input);
    this.input = input;
    this.listener = listener;
    setParallelism(input.getParallelism(), input.isParallelismConfigured());
  }

  /**
   * Returns the stream to use in place of {@code stream}. The listener gets the job's
   * transformations when Flink builds the job graph, before it serializes any operator.
   */
  public static <T> DataStream<T> attach(
      DataStream<T> stream, Consumer<List<Transformation<?>>> listener) {
    return new DataStream<>(
        stream.getExecutionEnvironment(), new JobObserver<>(stream.getTransformation(), listener));
  }

  /** What Flink translates in place of this. {@link #getInputs} still returns the real input. */
  @Override
  public Transformation<T> getInput() {
    List<Transformation<?>> job = new ArrayList<>();
    return StubTransformation.create(
        input.getOutputType(),
        offered -> {
          job.add(offered);
          return offered.getId() == getId();
        },
        found -> {
          listener.accept(job);
          return input;
        });
  }

  // The SQL planner sets these on whatever a connector returns, but they belong to the operator.

  @Override
  public void setName(String name) {
    input.setName(name);
  }

  @Override
  public void setDescription(String description) {
    input.setDescription(description);
  }

  @Override
  public void setUid(String uid) {
    input.setUid(uid);
  }
}
