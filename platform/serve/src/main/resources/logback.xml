<configuration>
  <statusListener class="ch.qos.logback.core.status.NopStatusListener"/>
  <conversionRule conversionWord="trace" class="dev.culvert.serve.logs.StackTraceConverter"/>
  <appender name="stderr" class="ch.qos.logback.core.ConsoleAppender">
    <target>System.err</target>
    <encoder>
      <charset>UTF-8</charset>
      <pattern>%d{yyyy-MM-dd'T'HH:mm:ss.SSS'Z',UTC} %-5level %logger{0}: %msg%replace( [%X{build}]){' \[\]', ''}%n%trace</pattern>
    </encoder>
  </appender>
  <logger name="dev.culvert" level="INFO"/>
  <!-- It logs a port that is taken, which serve reports in its own words. -->
  <logger name="io.javalin.Javalin" level="OFF"/>
  <root level="WARN">
    <appender-ref ref="stderr"/>
  </root>
</configuration>
