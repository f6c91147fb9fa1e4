@echo off
rem Open neurosim from this checkout, or run one of its commands. The first time, set it up.
setlocal
if not defined PYTHON set PYTHON=py
%PYTHON% "%~dp0prepare.py" runtime || exit /b 1
set "PYTHONPATH=%~dp0.."
"%~dp0..\.venv\Scripts\python.exe" -P -m neurosim %*
