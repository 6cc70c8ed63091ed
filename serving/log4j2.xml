<?xml version="1.0" encoding="UTF-8"?>
<!-- TorchServe's own settings write over a kilobyte a request. These keep warnings and errors. -->
<Configuration status="error">
  <Appenders>
    <RollingFile name="file" fileName="torchserve.log" filePattern="torchserve.log.%i">
      <PatternLayout pattern="%d{ISO8601} %-5p %m%n"/>
      <SizeBasedTriggeringPolicy size="5 MB"/>
      <DefaultRolloverStrategy max="1"/>
    </RollingFile>
  </Appenders>
  <Loggers>
    <Root level="warn">
      <AppenderRef ref="file"/>
    </Root>
  </Loggers>
</Configuration>
