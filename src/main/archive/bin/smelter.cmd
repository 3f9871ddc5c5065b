@echo off
rem Runs Smelter on Windows, where it has not been tried. JAVA_HOME picks the Java runtime; JAVA_OPTS goes to the JVM.
setlocal DisableDelayedExpansion

set "java=java.exe"
if defined JAVA_HOME set "java=%JAVA_HOME%\bin\java.exe"
if exist "%java%" goto found
if not defined JAVA_HOME where /q java.exe && goto found
echo There is no "%java%". Install Java 17 or later, or point JAVA_HOME at it. 1>&2
exit /b 2

:found
"%java%" "@%~dp0jvm.options" "-Dsmelter.launcher=%~0" %JAVA_OPTS% -cp "%~dp0..\app\smelter-runner.jar;%~dp0..\drivers\*" io.smelter.cli.Main %*
exit /b %ERRORLEVEL%
