@echo off
rem Run the tests, with any arguments for pytest. The first time, set them up.
setlocal
cd /d "%~dp0.."
if not defined PYTHON set PYTHON=py
%PYTHON% scripts\prepare.py test || exit /b 1
.venv\Scripts\python.exe -m pytest %*
