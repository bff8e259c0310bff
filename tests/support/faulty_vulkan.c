// Stands in for the Vulkan loader, whose path is REAL_LOADER, and makes its calls fail on request.
//
// To ask for a fault, a test writes a word to `faults/NAME` in the working folder, where NAME is a function below.
// `lost`, `present` and `abort` strike once, and the file is then removed. `memory` and `hang` last as long as the file.
// Every adapter poses as a discrete card, since walld makes no swapchain on a software one.
#include <dlfcn.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#define VK_NO_PROTOTYPES
#include <vulkan/vulkan.h>

// The loss lasts until the next device is made.
static atomic_bool is_lost;

static VkResult requested_fault(const char *function) {
  char path[64];
  char word[16] = "";
  snprintf(path, sizeof path, "faults/%s", function);
  FILE *file = fopen(path, "r");
  if (!file) return VK_SUCCESS;
  int has_word = fscanf(file, "%15s", word) == 1;
  fclose(file);
  if (!has_word) return VK_SUCCESS;
  if (!strcmp(word, "memory")) return VK_ERROR_OUT_OF_DEVICE_MEMORY;
  if (!strcmp(word, "hang")) {
    fprintf(stderr, "%s hangs\n", function);
    while (!access(path, F_OK)) usleep(10000);
    return VK_SUCCESS;
  }
  unlink(path);
  if (!strcmp(word, "abort")) abort();
  if (!strcmp(word, "present")) return VK_ERROR_OUT_OF_DATE_KHR;
  is_lost = 1;
  return VK_ERROR_DEVICE_LOST;
}

#define FALLIBLE(name, reports_loss, parameters, arguments)         \
  static _Atomic(PFN_##name) real_##name;                           \
  static VkResult faulty_##name parameters {                        \
    VkResult fault = requested_fault(#name);                        \
    if (fault == VK_SUCCESS && reports_loss && is_lost) fault = VK_ERROR_DEVICE_LOST; \
    return fault == VK_SUCCESS ? real_##name arguments : fault;     \
  }
#define CREATE(name, Info, Handle) \
  FALLIBLE(name, 0, (VkDevice a, const Info *b, const VkAllocationCallbacks *c, Handle *d), (a, b, c, d))

CREATE(vkAllocateMemory, VkMemoryAllocateInfo, VkDeviceMemory)
CREATE(vkCreateBuffer, VkBufferCreateInfo, VkBuffer)
CREATE(vkCreateImage, VkImageCreateInfo, VkImage)
CREATE(vkCreateShaderModule, VkShaderModuleCreateInfo, VkShaderModule)
CREATE(vkCreateSwapchainKHR, VkSwapchainCreateInfoKHR, VkSwapchainKHR)
FALLIBLE(vkQueueSubmit, 1, (VkQueue a, uint32_t b, const VkSubmitInfo *c, VkFence d), (a, b, c, d))
FALLIBLE(vkQueuePresentKHR, 1, (VkQueue a, const VkPresentInfoKHR *b), (a, b))
FALLIBLE(vkWaitSemaphores, 1, (VkDevice a, const VkSemaphoreWaitInfo *b, uint64_t c), (a, b, c))
FALLIBLE(vkGetSemaphoreCounterValue, 1, (VkDevice a, VkSemaphore b, uint64_t *c), (a, b, c))
FALLIBLE(vkAcquireNextImageKHR, 1, (VkDevice a, VkSwapchainKHR b, uint64_t c, VkSemaphore d, VkFence e, uint32_t *f),
         (a, b, c, d, e, f))

static _Atomic(PFN_vkCreateDevice) real_vkCreateDevice;
static VkResult faulty_vkCreateDevice(VkPhysicalDevice adapter, const VkDeviceCreateInfo *info,
                                      const VkAllocationCallbacks *allocator, VkDevice *device) {
  VkResult fault = requested_fault("vkCreateDevice");
  is_lost = 0;
  return fault == VK_SUCCESS ? real_vkCreateDevice(adapter, info, allocator, device) : fault;
}

static _Atomic(PFN_vkGetPhysicalDeviceProperties) real_vkGetPhysicalDeviceProperties;
static void faulty_vkGetPhysicalDeviceProperties(VkPhysicalDevice adapter, VkPhysicalDeviceProperties *properties) {
  real_vkGetPhysicalDeviceProperties(adapter, properties);
  properties->deviceType = VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
}

static _Atomic(PFN_vkGetDeviceProcAddr) real_vkGetDeviceProcAddr;
static PFN_vkVoidFunction substitute(const char *name, PFN_vkVoidFunction real);
static PFN_vkVoidFunction faulty_vkGetDeviceProcAddr(VkDevice device, const char *name) {
  return substitute(name, real_vkGetDeviceProcAddr(device, name));
}

static PFN_vkVoidFunction substitute(const char *name, PFN_vkVoidFunction real) {
#define SUBSTITUTE(function)                      \
  if (real && !strcmp(name, #function)) {         \
    real_##function = (PFN_##function)real;       \
    return (PFN_vkVoidFunction)faulty_##function; \
  }
  SUBSTITUTE(vkAcquireNextImageKHR)
  SUBSTITUTE(vkAllocateMemory)
  SUBSTITUTE(vkCreateBuffer)
  SUBSTITUTE(vkCreateDevice)
  SUBSTITUTE(vkCreateImage)
  SUBSTITUTE(vkCreateShaderModule)
  SUBSTITUTE(vkCreateSwapchainKHR)
  SUBSTITUTE(vkGetDeviceProcAddr)
  SUBSTITUTE(vkGetPhysicalDeviceProperties)
  SUBSTITUTE(vkGetSemaphoreCounterValue)
  SUBSTITUTE(vkQueuePresentKHR)
  SUBSTITUTE(vkQueueSubmit)
  SUBSTITUTE(vkWaitSemaphores)
  return real;
}

// The real loader is never unloaded, since the functions above keep pointing into it.
PFN_vkVoidFunction vkGetInstanceProcAddr(VkInstance instance, const char *name) {
  PFN_vkGetInstanceProcAddr real = dlsym(dlopen(REAL_LOADER, RTLD_NOW), "vkGetInstanceProcAddr");
  return substitute(name, real(instance, name));
}
