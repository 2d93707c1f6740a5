<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.thaw</groupId>
    <artifactId>thaw</artifactId>
    <version>0.1.0-SNAPSHOT</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>thaw-test-summary</artifactId>
  <description>The last module of a build. It prints which tests were skipped, and how to run them.</description>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-antrun-plugin</artifactId>
        <executions>
          <execution>
            <phase>verify</phase>
            <goals>
              <goal>run</goal>
            </goals>
            <configuration>
              <skip>${skipTests}</skip>
              <target>
                <java classname="dev.thaw.summary.SkippedTests" classpath="${project.build.outputDirectory}"
                      fork="true" jvm="${java.home}/bin/java" failonerror="true" taskname="skipped">
                  <arg value="${maven.multiModuleProjectDirectory}"/>
                  <arg value="${maven.build.timestamp}"/>
                </java>
              </target>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
