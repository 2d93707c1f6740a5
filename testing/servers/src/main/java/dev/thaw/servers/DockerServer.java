package dev.thaw.servers;

import static java.util.Objects.requireNonNull;

import com.github.dockerjava.api.command.CreateContainerCmd;
import com.github.dockerjava.api.model.ExposedPort;
import com.github.dockerjava.api.model.PortBinding;
import com.github.dockerjava.api.model.Ports;
import java.io.IOException;
import java.util.List;
import org.testcontainers.DockerClientFactory;
import org.testcontainers.containers.GenericContainer;
import org.testcontainers.containers.wait.strategy.AbstractWaitStrategy;
import org.testcontainers.utility.DockerImageName;

/** A server from Testcontainers. */
final class DockerServer implements Server {
  private final GenericContainer<?> container;

  DockerServer(Image image) {
    container = new GenericContainer<>(DockerImageName.parse(image.name()));
    container.withEnv(image.environment());
    container.withCreateContainerCmdModifier(create -> configure(create, image));
    // TemporaryServer does the waiting, as it does for local processes.
    container.setWaitStrategy(
        new AbstractWaitStrategy() {
          @Override
          protected void waitUntilReady() {}
        });
  }

  static boolean engineAnswers() {
    return DockerClientFactory.instance().isDockerAvailable();
  }

  /** A fixed port stays the same across a restart, and can be kept to loopback. */
  private static void configure(CreateContainerCmd create, Image image) {
    ExposedPort port = ExposedPort.tcp(image.port());
    create.withExposedPorts(port);
    requireNonNull(create.getHostConfig())
        .withPortBindings(
            new PortBinding(Ports.Binding.bindIpAndPort(Loopback.HOST, image.port()), port));
    if (!image.command().isEmpty()) {
      create.withEntrypoint(image.command().get(0));
      create.withCmd(image.command().subList(1, image.command().size()));
    }
  }

  @Override
  public void start() {
    if (container.getContainerId() == null) {
      container.start();
    } else {
      container.getDockerClient().startContainerCmd(container.getContainerId()).exec();
    }
  }

  @Override
  public void stop() {
    container.getDockerClient().stopContainerCmd(container.getContainerId()).exec();
  }

  @Override
  public void checkRunning() throws IOException {
    if (!container.isRunning()) {
      throw new IOException(container.getDockerImageName() + " ended:\n" + container.getLogs());
    }
  }

  @Override
  public ProcessBuilder command(List<String> line) {
    ProcessBuilder command =
        new ProcessBuilder("docker", "exec", "--interactive", container.getContainerId());
    command.command().addAll(line);
    return command;
  }

  @Override
  public void close() {
    container.stop();
  }
}
