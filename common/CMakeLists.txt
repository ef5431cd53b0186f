add_part(common m Threads::Threads)
