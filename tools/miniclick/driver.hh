// The main loop, and the rules for leaving it.
#pragma once
#include <click/vector.hh>

namespace miniclick {

/// Work that takes turns with other tasks for as long as it is runnable.
struct Task {
    virtual ~Task() = default;
    virtual void run_task() = 0;
    bool runnable = false;
};

/// Takes over the requests to stop.
struct StopManager {
    virtual ~StopManager() = default;
    /// Handles one request, and says whether the driver should go on.
    virtual bool on_stop() = 0;
};

class Driver {
  public:
    static Driver& get();

    void add_task(Task* task) { _tasks.push_back(task); }
    /// False if there is a manager already.
    bool set_manager(StopManager* manager);
    /// Without a manager, the first request ends the run.
    void request_stop() { ++_stop_requests; }
    /// Runs tasks and timers until stopped. SIGINT and SIGTERM count as endless requests to stop.
    void run();

  private:
    bool keep_running();

    Vector<Task*> _tasks;
    StopManager* _manager = nullptr;
    int _stop_requests = 0;
};

} // namespace miniclick
