/* The PMI-2 client interface. Link with -lpmi2.
 *
 * Every function but PMI2_Initialized returns PMI2_SUCCESS or one of the errors below. Threads may call them at the
 * same time, and one that waits does not hold up the others. Without PMI_FD the caller is rank 0 of a world of one,
 * which has no key space. */
#ifndef PMI2_H_INCLUDED
#define PMI2_H_INCLUDED

#define PMI2_MAX_KEYLEN 64
#define PMI2_MAX_VALLEN 1024
#define PMI2_MAX_ATTRVALUE 1024
#define PMI2_ID_NULL (-1)

#define PMI2_SUCCESS 0
#define PMI2_FAIL (-1)
#define PMI2_ERR_INIT 1
#define PMI2_ERR_NOMEM 2
#define PMI2_ERR_INVALID_ARG 3
#define PMI2_ERR_INVALID_KEY 4
#define PMI2_ERR_INVALID_KEY_LENGTH 5
#define PMI2_ERR_INVALID_VAL 6
#define PMI2_ERR_INVALID_VAL_LENGTH 7
#define PMI2_ERR_INVALID_LENGTH 8
#define PMI2_ERR_INVALID_NUM_ARGS 9
#define PMI2_ERR_INVALID_ARGS 10
#define PMI2_ERR_INVALID_NUM_PARSED 11
#define PMI2_ERR_INVALID_KEYVALP 12
#define PMI2_ERR_INVALID_SIZE 13
#define PMI2_ERR_OTHER 14

#ifdef __cplusplus
extern "C" {
#endif

/* NOLINTBEGIN(readability-identifier-naming): the interface fixes these names. */
struct MPID_Info;

typedef struct PMI2_Connect_comm {
  int (*read)(void* buf, int maxlen, void* ctx);
  int (*write)(const void* buf, int len, void* ctx);
  void* ctx;
  int isMaster;
} PMI2_Connect_comm_t;
/* NOLINTEND(readability-identifier-naming) */

int PMI2_Init(int* spawned, int* size, int* rank, int* appnum);
int PMI2_Finalize(void);
int PMI2_Initialized(void);
/* Ends the whole step, and does not return. */
int PMI2_Abort(int flag, const char msg[]);

int PMI2_Job_GetId(char jobid[], int jobid_size);
int PMI2_Job_GetRank(int* rank);
int PMI2_Info_GetSize(int* size);

/* All tasks see a value once all have called PMI2_KVS_Fence. */
int PMI2_KVS_Put(const char key[], const char value[]);
int PMI2_KVS_Fence(void);
/* If the value does not fit, it is cut short and *vallen is minus the size that it needs. */
int PMI2_KVS_Get(const char* jobid, int src_pmi_id, const char key[], char value[], int maxvalue, int* vallen);

/* A node's attributes need no fence. Predefined: localRanksCount, localRanks. */
int PMI2_Info_PutNodeAttr(const char name[], const char value[]);
int PMI2_Info_GetNodeAttr(const char name[], char value[], int valuelen, int* found, int waitfor);
int PMI2_Info_GetNodeAttrIntArray(const char name[], int array[], int arraylen, int* outlen, int* found);
/* Predefined: universeSize, hasNameServ, PMI_process_mapping. */
int PMI2_Info_GetJobAttr(const char name[], char value[], int valuelen, int* found);
int PMI2_Info_GetJobAttrIntArray(const char name[], int array[], int arraylen, int* outlen, int* found);

int PMI2_Nameserv_publish(const char service_name[], const struct MPID_Info* info_ptr, const char port[]);
int PMI2_Nameserv_lookup(const char service_name[], const struct MPID_Info* info_ptr, char port[], int portLen);
int PMI2_Nameserv_unpublish(const char service_name[], const struct MPID_Info* info_ptr);

/* Collective: gives each task its place in a ring of all tasks, and the values of its two neighbours. */
#define HAVE_PMIX_RING 1
int PMIX_Ring(const char value[], int* rank, int* ranks, char left[], char right[], int maxvalue);

/* A step cannot start or join another, so these three return PMI2_ERR_OTHER. */
int PMI2_Job_Spawn(int count, const char* cmds[], int argcs[], const char** argvs[], const int maxprocs[],
                   const int info_keyval_sizes[], const struct MPID_Info* info_keyval_vectors[], int preput_keyval_size,
                   const struct MPID_Info* preput_keyval_vector[], char jobId[], int jobIdSize, int errors[]);
int PMI2_Job_Connect(const char jobid[], PMI2_Connect_comm_t* conn);
int PMI2_Job_Disconnect(const char jobid[]);

#ifdef __cplusplus
}
#endif

#endif
