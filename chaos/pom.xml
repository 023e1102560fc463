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

  <artifactId>culvert-chaos</artifactId>
  <description>What scripts/chaos runs: a platform of separate processes, under faults.</description>

  <dependencies>
    <dependency>
      <groupId>dev.culvert</groupId>
      <artifactId>culvert-serve</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.culvert</groupId>
      <artifactId>culvert-testing</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.culvert</groupId>
      <artifactId>culvert-packaging</artifactId>
      <version>${project.version}</version>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.standardwebhooks</groupId>
      <artifactId>standardwebhooks</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <configuration>
          <includeScope>test</includeScope>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
