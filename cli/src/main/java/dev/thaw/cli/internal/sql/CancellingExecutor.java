package dev.thaw.cli.internal.sql;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import org.apache.flink.api.dag.Pipeline;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.table.delegation.Executor;

/**
 * Cancels a job whose statement is interrupted during submission. Flink itself would only stop
 * waiting, and the job would run and commit unnoticed.
 */
record CancellingExecutor(Executor flink) implements InvocationHandler {
  static Executor around(Executor flink) {
    Class<?>[] type = {Executor.class};
    return (Executor)
        Proxy.newProxyInstance(
            Executor.class.getClassLoader(), type, new CancellingExecutor(flink));
  }

  @Override
  public Object invoke(Object proxy, Method method, Object[] arguments) throws Throwable {
    try {
      return method.getName().equals("executeAsync")
          ? submit((Pipeline) arguments[0])
          : method.invoke(flink, arguments);
    } catch (InvocationTargetException e) {
      throw e.getTargetException();
    }
  }

  private JobClient submit(Pipeline pipeline) throws Exception {
    if (Thread.interrupted()) {
      throw new InterruptedException();
    }
    FutureTask<JobClient> submission = new FutureTask<>(() -> flink.executeAsync(pipeline));
    new Thread(submission, "thaw-submit").start();
    boolean interrupted = false;
    while (true) {
      try {
        JobClient job = submission.get();
        if (!interrupted) {
          return job;
        }
        Execution.cancel(job, job.getJobExecutionResult());
        break;
      } catch (InterruptedException e) {
        interrupted = true;
      } catch (ExecutionException e) {
        throw e.getCause() instanceof Exception cause ? cause : e;
      }
    }
    throw new InterruptedException();
  }
}
