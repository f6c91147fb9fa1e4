/* The .app's own executable, so that the Dock and the menu bar say neurosim. */
#include <Python.h>
#include <mach-o/dyld.h>

int main(int count, char **arguments)
{
    char started[PATH_MAX], here[PATH_MAX], home[2 * PATH_MAX], settings[2 * PATH_MAX];
    uint32_t size = sizeof started;
    if (_NSGetExecutablePath(started, &size) || !realpath(started, here))
        return 1;
    *strrchr(here, '/') = 0;
    snprintf(home, sizeof home, "%s/../Resources", here);
    /* Beside the .app: a file inside it would break its signature. */
    snprintf(settings, sizeof settings, "%s/../../../neurosim.ini", here);
    setenv("NEUROSIM_SETTINGS", settings, 0);

    PyConfig config;
    PyConfig_InitPythonConfig(&config);
    config.isolated = 1;
    config.parse_argv = config.write_bytecode = 0;
    PyConfig_SetBytesArgv(&config, count, arguments);
    PyConfig_SetBytesString(&config, &config.home, home);
    PyConfig_SetBytesString(&config, &config.run_module, "neurosim");
    PyStatus status = Py_InitializeFromConfig(&config);
    if (PyStatus_Exception(status))
        Py_ExitStatusException(status);
    return Py_RunMain();
}
