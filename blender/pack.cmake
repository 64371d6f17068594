# cmake -DFILES=LIST -DSOURCE=FOLDER -DOUTPUT=FILE -DEXPORTER=FOLDER -DZIP=PROGRAM -P pack.cmake
# The zip's bytes depend on the files' content alone, and not on their owners, modes or times, which rules out cmake -E tar.
set(staging ${OUTPUT}.staging)
file(REMOVE_RECURSE ${staging} ${EXPORTER} ${OUTPUT})
foreach(name ${FILES})
  configure_file(${SOURCE}/${name} ${staging}/${name} COPYONLY NO_SOURCE_PERMISSIONS)
endforeach()
file(COPY ${staging}/rtfarm/export.py ${staging}/rtfarm/exporter DESTINATION ${EXPORTER})
set(ENV{TZ} UTC)
execute_process(COMMAND touch -t 202001010000 ${FILES} WORKING_DIRECTORY ${staging} COMMAND_ERROR_IS_FATAL ANY)
execute_process(COMMAND ${ZIP} -q -X -9 ${OUTPUT} ${FILES} WORKING_DIRECTORY ${staging} COMMAND_ERROR_IS_FATAL ANY)
file(REMOVE_RECURSE ${staging})
