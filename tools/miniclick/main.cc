// miniclick: runs Click configurations where Click is not installed.
#include "command.hh"

int main(int argc, char** argv) {
    return miniclick::run_command(Vector<String>(argv + 1, argv + argc));
}
