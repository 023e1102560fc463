<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.culvert</groupId>
    <artifactId>culvert</artifactId>
    <version>${revision}</version>
  </parent>

  <artifactId>culvert-relay</artifactId>
  <description>Joins a worker's tunnel to an agent's.</description>

  <dependencies>
    <dependency>
      <groupId>dev.culvert</groupId>
      <artifactId>culvert-proto</artifactId>
    </dependency>
    <dependency>
      <groupId>io.micrometer</groupId>
      <artifactId>micrometer-registry-prometheus</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.culvert</groupId>
      <artifactId>culvert-testing</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.culvert</groupId>
      <artifactId>culvert-agent</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.culvert</groupId>
      <artifactId>culvert-server</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.culvert</groupId>
      <artifactId>culvert-worker</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.culvert</groupId>
      <artifactId>culvert-worker</artifactId>
      <version>${project.version}</version>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.grpc</groupId>
      <artifactId>grpc-inprocess</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <executions>
          <execution>
            <!-- Tests of the built agent, and the benchmarks, use the same relay and site. -->
            <goals>
              <goal>test-jar</goal>
            </goals>
            <configuration>
              <!-- Also when tests are not compiled, so that the dependency still resolves. -->
              <skip>false</skip>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
